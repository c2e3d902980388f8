package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Turns JSqlParser's expressions back into terms. Each method takes a nearby place to blame if it finds no better. */
record TermReader(Outline outline) {
    Term term(Expression expression, Location near) {
        Deque<Expression> links = new ArrayDeque<>();
        Expression rest = expression;
        while (rest instanceof Addition addition) {
            links.addFirst(addition.getRightExpression());
            rest = addition.getLeftExpression();
        }
        links.addFirst(rest);
        Deque<Piece> chain = new ArrayDeque<>();
        for (Expression link : links) {
            chain.add(piece(
                    link,
                    outline.locate(
                            link, chain.isEmpty() ? near : chain.getLast().location())));
        }
        return Precedence.shape(chain);
    }

    Optional<Term> optional(@Nullable Expression expression, Location near) {
        return Optional.ofNullable(expression).map(present -> term(present, near));
    }

    List<Term> terms(@Nullable List<? extends Expression> expressions, Location near) {
        return expressions == null
                ? List.of()
                : expressions.stream().map(expression -> term(expression, near)).toList();
    }

    private Piece piece(Expression link, Location near) {
        if (link instanceof Column column) {
            return named(column, near);
        } else if (link instanceof Function function) {
            return call(function, near);
        } else if (link instanceof AnalyticExpression filtered) {
            return new Piece.Operand(filtered(filtered, near));
        } else if (link instanceof CaseExpression choice) {
            return new Piece.Operand(choice(choice, near));
        } else if (link instanceof ParenthesedExpressionList<?> list) {
            List<Term> fields = terms(list, near);
            boolean single = fields.size() == 1 && !(fields.get(0) instanceof Term.Star);
            return new Piece.Operand(single ? fields.get(0) : new Term.Row(fields, near));
        }
        throw link instanceof Select ? near.unsupported("a subquery outside FROM and WITH") : Outline.syntaxError(near);
    }

    private Piece named(Column column, Location near) {
        Piece last = outline.piece(column.getColumnName(), near);
        List<Name> path = column.getTable() == null
                ? List.of()
                : outline.path(column.getTable().getFullyQualifiedName(), near);
        List<String> qualifier = path.stream().map(Name::text).toList();
        Location start = path.isEmpty() ? last.location() : path.get(0).location();
        if (last instanceof Piece.Identifier identifier) {
            return new Piece.Operand(
                    new Term.Reference(qualifier, identifier.name().text(), start));
        }
        // Only a name or a star can follow a dot.
        return path.isEmpty() ? last : new Piece.Operand(new Term.Star(qualifier, start));
    }

    private Piece call(Function function, Location near) {
        // JSqlParser gives the parentheses in f((a, b)) as the list of arguments itself.
        List<Term> arguments = function.getParameters() instanceof ParenthesedExpressionList<?> only
                ? List.of(term(only, near))
                : terms(function.getParameters(), near);
        if (outline.piece(function.getMultipartName().get(0), near) instanceof Piece.Words words) {
            if (words.test() != Term.Test.IN || arguments.isEmpty() || function.isDistinct()) {
                throw Outline.syntaxError(words.location());
            }
            return new Piece.InList(words, arguments);
        }
        Name name = functionName(function.getName(), near);
        return new Piece.Operand(
                new Term.Call(name.text(), arguments, function.isDistinct(), Optional.empty(), name.location()));
    }

    private Term filtered(AnalyticExpression call, Location near) {
        Name name = functionName(call.getName().replace(' ', '.'), near);
        List<Term> arguments = Stream.of(call.getExpression(), call.getOffset(), call.getDefaultValue())
                .flatMap(argument -> optional(argument, near).stream())
                .toList();
        Optional<Term> filter = optional(call.getFilterExpression(), near);
        return new Term.Call(name.text(), arguments, call.isDistinct(), filter, name.location());
    }

    private Name functionName(String placeholders, Location near) {
        List<Name> path = outline.path(placeholders, near);
        String name = path.stream().map(Name::text).collect(Collectors.joining("."));
        return new Name(name.replaceFirst("^pg_catalog\\.", ""), path.get(0).location());
    }

    private Term choice(CaseExpression choice, Location near) {
        List<Term.When> branches = choice.getWhenClauses().stream()
                .map(when -> new Term.When(term(when.getWhenExpression(), near), term(when.getThenExpression(), near)))
                .toList();
        return new Term.Case(
                optional(choice.getSwitchExpression(), near),
                branches,
                optional(choice.getElseExpression(), near),
                near);
    }
}
