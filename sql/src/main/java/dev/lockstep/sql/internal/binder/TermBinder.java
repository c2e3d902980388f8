package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.AggregateFunction;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives the terms of one clause their types and meaning. */
final class TermBinder {
    private static final int MAX_DEPTH = 200;
    private static final int MAX_SIZE = 100_000;

    /** What an aggregate call stands for in this clause. */
    @FunctionalInterface
    interface Aggregates {
        Expression bind(AggregateFunction function, Term.Call call);
    }

    private final Scope scope;
    private final Aggregates aggregates;
    private int depth;

    TermBinder(Scope scope, Aggregates aggregates) {
        this.scope = scope;
        this.aggregates = aggregates;
    }

    static TermBinder withoutAggregates(Scope scope, String clause) {
        return new TermBinder(scope, (function, call) -> {
            throw call.location().invalid("an aggregate is not allowed in " + clause);
        });
    }

    Expression condition(Term term, String clause) {
        return Coercion.toBoolean(bind(term), clause);
    }

    Bound bind(Term term) {
        Location location = term.location();
        if (term instanceof Term.Untyped literal) {
            return Bound.untyped(literal.text(), location);
        }
        location.checkLimit("levels of nested operators", ++depth, MAX_DEPTH);
        Expression expression = typed(term);
        depth--;
        // BETWEEN, NULLIF and their like repeat an operand, so nesting them multiplies.
        location.checkLimit("operations in one expression", Expressions.size(expression, MAX_SIZE), MAX_SIZE);
        return Bound.typed(expression, location);
    }

    private List<Bound> bind(List<Term> terms) {
        List<Bound> bound = new ArrayList<>();
        for (Term term : terms) {
            bound.add(bind(term));
        }
        return bound;
    }

    private Expression typed(Term term) {
        Location location = term.location();
        if (term instanceof Term.Reference reference) {
            return scope.resolve(reference).read().expression();
        } else if (term instanceof Term.Numeral numeral) {
            return number(numeral);
        } else if (term instanceof Term.Truth truth) {
            return truth.value() ? Expressions.TRUE : Expressions.FALSE;
        } else if (term instanceof Term.Operation operation) {
            List<Bound> operands = bind(operation.operands());
            return operands.size() == 1
                    ? OperatorResolution.unary(operation.symbol(), operands.get(0), location)
                    : OperatorResolution.binary(operation.symbol(), operands.get(0), operands.get(1), location);
        } else if (term instanceof Term.Condition condition) {
            return Conditions.of(condition.test(), bind(condition.operands()), location);
        } else if (term instanceof Term.Cast cast) {
            return cast(cast);
        } else if (term instanceof Term.Case choice) {
            return choice(choice);
        } else if (term instanceof Term.Call call) {
            return call(call);
        } else if (term instanceof Term.ArrayOf array) {
            return ArrayTerms.constructor(bind(array.elements()), Optional.empty(), location);
        } else if (term instanceof Term.Subscript subscript) {
            return ArrayTerms.subscript(bind(subscript.container()), bind(subscript.index()), location);
        } else if (term instanceof Term.Slice slice) {
            return ArrayTerms.slice(
                    bind(slice.array()),
                    slice.lower().map(this::bind),
                    slice.upper().map(this::bind),
                    location);
        } else if (term instanceof Term.QuantifiedArray test) {
            return ArrayTerms.quantified(test.symbol(), test.all(), bind(test.left()), bind(test.array()), location);
        } else if (!(term instanceof Term.Row || term instanceof Term.Star)) {
            throw location.unsupported("a subquery, a named argument or COLLATE here");
        }
        throw location.unsupported("a whole row as a value");
    }

    /** A whole number is the first of integer, bigint and numeric that holds it. */
    private static Expression number(Term.Numeral numeral) {
        Kind kind = Kind.NUMERIC;
        if (numeral.text().matches("-?0*\\d{1,19}")) {
            int bits = new BigInteger(numeral.text()).bitLength();
            kind = bits < Integer.SIZE ? Kind.INTEGER : bits < Long.SIZE ? Kind.BIGINT : kind;
        }
        return Coercion.toKind(Bound.untyped(numeral.text(), numeral.location()), kind);
    }

    private Expression cast(Term.Cast cast) {
        Type type = cast.type().resolve();
        Bound operand = cast.operand() instanceof Term.ArrayOf array
                ? Bound.typed(
                        ArrayTerms.constructor(bind(array.elements()), Optional.of(type), array.location()),
                        array.location())
                : bind(cast.operand());
        if (type.kind() == Kind.OTHER) {
            throw cast.type().location().unsupported("type " + type);
        }
        return Coercion.cast(operand, type, cast.location());
    }

    private Expression choice(Term.Case choice) {
        Optional<Bound> subject =
                choice.subject().map(term -> Bound.typed(bind(term).expression(), term.location()));
        List<Expression> conditions = new ArrayList<>();
        List<Bound> results = new ArrayList<>();
        for (Term.When branch : choice.branches()) {
            Bound when = bind(branch.condition());
            conditions.add(
                    subject.isPresent()
                            ? OperatorResolution.binary("=", subject.get(), when, when.location())
                            : Coercion.toBoolean(when, "WHEN"));
            results.add(bind(branch.result()));
        }
        results.add(bind(choice.otherwise().orElse(new Term.Untyped(null, choice.location()))));
        Type type = Coercion.commonType("CASE", results, choice.location());
        List<Expression> operands = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            if (i < conditions.size()) {
                operands.add(conditions.get(i));
            }
            operands.add(Coercion.toKind(results.get(i), type.kind()));
        }
        return new Expression.Case(operands, type);
    }

    private Expression call(Term.Call call) {
        if (call.over().isPresent() || !call.orderBy().isEmpty()) {
            throw call.location().unsupported("OVER or ORDER BY in a call");
        }
        for (AggregateFunction function : AggregateFunction.values()) {
            if (function.sqlName().equals(call.name())) {
                return aggregates.bind(function, call);
            }
        }
        if (!call.isPlain()) {
            throw call.location().invalid(call.name() + " is no aggregate, so it takes neither DISTINCT nor FILTER");
        }
        return FunctionResolution.call(call.name(), bind(call.arguments()), call.location());
    }
}
