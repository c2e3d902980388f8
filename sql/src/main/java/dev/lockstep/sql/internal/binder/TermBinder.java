package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.call.ArrayTerms;
import dev.lockstep.sql.internal.binder.call.Conditions;
import dev.lockstep.sql.internal.binder.call.NamedArguments;
import dev.lockstep.sql.internal.binder.call.OperatorResolution;
import dev.lockstep.sql.internal.binder.call.RowComparisons;
import dev.lockstep.sql.internal.binder.planning.Correlation;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.binder.value.TermCollations;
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

    private final QueryBinder queries;
    private final Scope scope;
    private final Clause clause;

    /** All clauses of a query share it, so that a subquery which is written twice is known to be the same. */
    private final Correlation correlation;

    TermBinder(QueryBinder queries, Scope scope, Clause clause) {
        this(queries, scope, clause, new Correlation(queries.placeholders()));
    }

    private TermBinder(QueryBinder queries, Scope scope, Clause clause, Correlation correlation) {
        this.queries = queries;
        this.scope = scope;
        this.clause = clause;
        this.correlation = correlation;
    }

    QueryBinder queries() {
        return queries;
    }

    Scope scope() {
        return scope;
    }

    Clause clause() {
        return clause;
    }

    Correlation correlation() {
        return correlation;
    }

    TermBinder in(Clause otherClause) {
        return new TermBinder(queries, scope, otherClause, correlation);
    }

    /** For the operands of a construct that may skip some, and so cannot expand a set. */
    TermBinder withoutSets(String construct) {
        return clause.allowsSets() ? in(clause.withoutSets(construct)) : this;
    }

    BoundColumn resolve(Term.Reference reference) {
        return OuterScope.resolve(reference, scope, queries.enclosing());
    }

    /** A condition that keeps the rows for which it is true. */
    Expression condition(Term term) {
        return Coercion.toBoolean(bind(term, true), clause.name());
    }

    private BoundValue collated(Term.Collated term) {
        BoundValue text = bind(term.text());
        if (!TermCollations.isText(text.type())) {
            throw term.location().error(ErrorCode.SQL_TYPE_MISMATCH, "type " + text.typeName() + " has no collation");
        }
        CollationDerivation explicit = queries.locale().derivations.explicit(term.collation(), term.location());
        queries.locale().derivations.note(term, explicit);
        return text.under(explicit);
    }

    List<BoundValue> arguments(Term.Call call) {
        return Lists.map(
                NamedArguments.inOrder(call),
                argument -> WholeRow.asArgument(call, argument, this).orElseGet(() -> bind(argument)));
    }

    List<BoundValue> bind(List<Term> terms) {
        return Lists.map(terms, this::bind);
    }

    BoundValue bind(Term term) {
        return bind(term, false);
    }

    private BoundValue bind(Term term, boolean nullIsFalse) {
        Location location = term.location();
        StatementLocale locale = queries.locale();
        if (term instanceof Term.Untyped literal) {
            return BoundValue.untyped(literal.text(), location, locale, queries.context().spelling);
        } else if (term instanceof Term.Parameter parameter) {
            return queries.context().arguments.bind(parameter, locale);
        }
        location.checkLimit("levels of nested operators", ++queries.context().termDepth, MAX_DEPTH);
        BoundValue value = term instanceof Term.Collated collated ? collated(collated) : derived(term, nullIsFalse);
        queries.context().termDepth--;
        return value;
    }

    private BoundValue derived(Term term, boolean nullIsFalse) {
        Location location = term.location();
        StatementLocale locale = queries.locale();
        Expression expression = typed(term, nullIsFalse);
        // BETWEEN, NULLIF and their like repeat an operand, so nesting them multiplies.
        location.checkLimit("operations in one expression", Expressions.size(expression, MAX_SIZE), MAX_SIZE);
        locale.noteIfConstant(expression);
        return BoundValue.typed(
                locale.localized(expression), location, locale.derivations.derive(term, expression.type()));
    }

    private Expression typed(Term term, boolean nullIsFalse) {
        if (term instanceof Term.Reference reference) {
            BoundValue column = resolve(reference).read();
            queries.locale().derivations.note(term, column.collation());
            return column.expression();
        } else if (term instanceof Term.Numeral numeral) {
            return number(numeral);
        } else if (term instanceof Term.Truth truth) {
            return truth.value() ? Expressions.TRUE : Expressions.FALSE;
        } else if (term instanceof Term.Operation operation) {
            return operation(operation);
        } else if (term instanceof Term.Condition condition) {
            boolean isLogic = condition.test() == Term.Test.AND || condition.test() == Term.Test.OR;
            return (isLogic ? withoutSets(condition.test().name()) : this).test(condition, nullIsFalse);
        } else if (term instanceof Term.Cast cast) {
            return cast(cast);
        } else if (term instanceof Term.Case choice) {
            return withoutSets("CASE").choice(choice);
        } else if (term instanceof Term.Call call) {
            return CallBinder.bind(call, this);
        } else if (term instanceof Term.Subquery subquery) {
            return SubqueryBinder.scalar(subquery, this);
        } else if (term instanceof Term.Exists exists) {
            return SubqueryBinder.exists(exists, this);
        } else if (term instanceof Term.QuantifiedQuery test) {
            return SubqueryBinder.quantified(test, withoutSets("a comparison with a subquery"), nullIsFalse);
        }
        return ofArrays(term);
    }

    private Expression ofArrays(Term term) {
        Location location = term.location();
        if (term instanceof Term.ArrayQuery array) {
            return SubqueryBinder.array(array, this);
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
            return ArrayTerms.quantified(
                    test.symbol(), test.all(), bind(test.left()), bind(test.array()), queries.locale(), location);
        }
        throw location.unsupported(term instanceof Term.Named ? "a named argument" : "a whole row as a value");
    }

    /** A whole number is the first of integer, bigint and numeric that holds it. */
    private static Expression number(Term.Numeral numeral) {
        Kind kind = Kind.NUMERIC;
        if (numeral.text().matches("-?0*\\d{1,19}")) {
            int bits = new BigInteger(numeral.text()).bitLength();
            kind = bits < Integer.SIZE ? Kind.INTEGER : bits < Long.SIZE ? Kind.BIGINT : kind;
        }
        return Coercion.toKind(BoundValue.untyped(numeral.text(), numeral.location()), kind);
    }

    private Expression operation(Term.Operation operation) {
        String symbol = operation.symbol();
        List<Term> operands = operation.operands();
        if (operands.size() == 1) {
            return OperatorResolution.unary(symbol, bind(operands.get(0)), operation.location());
        } else if (operands.get(0) instanceof Term.Row left && operands.get(1) instanceof Term.Row right) {
            return RowComparisons.of(symbol, bind(left.fields()), bind(right.fields()), operation.location());
        }
        List<BoundValue> values = bind(operands);
        return OperatorResolution.binary(symbol, values.get(0), values.get(1), operation.location());
    }

    private Expression test(Term.Condition condition, boolean nullIsFalse) {
        Term.Test test = condition.test();
        List<Term> operands = condition.operands();
        if ((test == Term.Test.IN || test == Term.Test.IS_DISTINCT_FROM)
                && operands.stream().allMatch(Term.Row.class::isInstance)) {
            return RowComparisons.of(
                    test, Lists.map(operands, row -> bind(((Term.Row) row).fields())), condition.location());
        }
        boolean passesOn = nullIsFalse && (test == Term.Test.AND || test == Term.Test.OR);
        return Conditions.of(test, Lists.map(operands, operand -> bind(operand, passesOn)), condition.location());
    }

    private Expression cast(Term.Cast cast) {
        // A subquery may be the first to name the table from which an enum is known.
        Optional<BoundValue> plain =
                cast.operand() instanceof Term.ArrayOf ? Optional.empty() : Optional.of(bind(cast.operand()));
        Type type = cast.type().resolve(queries.context().catalog::findType);
        if (type.kind() == Kind.OTHER) {
            throw cast.type().location().unsupported("type " + type);
        }
        Location location = cast.operand().location();
        BoundValue operand = plain.orElseGet(() -> BoundValue.typed(
                ArrayTerms.constructor(bind(((Term.ArrayOf) cast.operand()).elements()), Optional.of(type), location),
                location));
        return Coercion.cast(operand, type, cast.location());
    }

    private Expression choice(Term.Case choice) {
        Optional<BoundValue> subject = choice.subject().map(this::bind).map(value -> value.as(value.expression()));
        List<Expression> conditions = new ArrayList<>();
        List<BoundValue> results = new ArrayList<>();
        for (Term.When branch : choice.branches()) {
            BoundValue when = bind(branch.condition(), subject.isEmpty());
            conditions.add(
                    subject.isPresent()
                            ? OperatorResolution.binary("=", subject.get(), when, when.location())
                            : Coercion.toBoolean(when, "WHEN"));
            results.add(bind(branch.result()));
        }
        results.add(bind(choice.otherwise().orElse(new Term.Untyped(null, choice.location()))));
        // PostgreSQL starts from the ELSE, which decides between types that each convert to the other.
        Type type = Coercion.commonType(
                "CASE", Lists.concat(results.subList(conditions.size(), results.size()), results), choice.location());
        List<Expression> operands = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            if (i < conditions.size()) {
                operands.add(conditions.get(i));
            }
            operands.add(Coercion.toType(results.get(i), type));
        }
        return new Expression.Case(operands, type);
    }
}
