package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.correlation.Parameters;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Lexer;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Binds the call of a user's stateful operator: its input by column name, and the tables that it looks up. */
record UserOperatorBinder(FromItem.OperatorCall call, QueryBinder queries) {
    /** @param input the call's argument, bound without the queries around */
    BoundFrom bind(BoundFrom input) {
        Location location = call.location();
        StatementFunctions functions = queries.context().functions;
        RegisteredFunction function = functions
                .find(call.name(), FunctionDeclaration.Role.OPERATOR)
                .orElseThrow(
                        () -> location.unknown(
                                        "no Java operator is registered as \"" + call.name() + "\"",
                                        call.name(),
                                        functions.names())
                                .withNextAction(
                                        "Correct the name, or give the operator's jar with --plugin, or register it on the EngineBuilder."));
        if (PlanNode.Feedback.isReadBy(input.plan()) || readsOuterValues(input.plan())) {
            throw location.unsupported("a Java operator whose input reads a recursion or a query around it");
        }
        FunctionDeclaration declared = function.declaration();
        PlanNode rows = new PlanNode.Project(
                input.plan(), Lists.map(declared.parameters(), column -> inputColumn(input, column)));
        PlanNode plan = new PlanNode.UserOperator(rows, function, Lists.map(declared.lookups(), this::lookup));
        List<Expression> columns = Expressions.references(plan.types());
        List<BoundColumn> fields = Lists.map(
                Lists.range(0, columns.size()),
                i -> new BoundColumn(
                        plan.labels().get(i),
                        BoundValue.typed(
                                columns.get(i),
                                location,
                                queries.locale()
                                        .derivations
                                        .byDefault(columns.get(i).type()))));
        return new BoundFrom(
                plan,
                Scope.of(new Scope.Range(RelationName.of(call.name()), fields, List.of(), Scope.Whole.ROW, location)),
                List.of(),
                Optional.empty());
    }

    /** A WITH query that the input names can hold values of a query around. */
    private static boolean readsOuterValues(PlanNode input) {
        return !Parameters.in(input).isEmpty();
    }

    private Expression inputColumn(BoundFrom input, Column wanted) {
        List<BoundColumn> found = input.scope().fields().stream()
                .filter(field -> field.name().equals(wanted.name()))
                .toList();
        if (found.size() != 1) {
            throw call.location()
                    .error(
                            found.isEmpty() ? ErrorCode.SQL_UNKNOWN_NAME : ErrorCode.SQL_AMBIGUOUS_NAME,
                            call.name() + " reads the column \"" + wanted.name() + "\", and its input has "
                                    + (found.isEmpty() ? "none" : "several") + " of that name")
                    .with(Fact.COLUMN, wanted.name());
        }
        BoundValue value = found.get(0).at(call.location()).read();
        if (!UserFunctionBinder.fits(value, wanted.type())) {
            throw call.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            call.name() + " reads the column \"" + wanted.name() + "\" as " + wanted.type()
                                    + ", and it is " + value.typeName());
        }
        return Coercion.toType(value, wanted.type());
    }

    /** The scan has the key too, so that the view ends if the table's key changes. */
    private PlanNode.Scan lookup(LookupTable table) {
        Location location = call.location();
        Relation relation = queries.relation(nameOf(table), location);
        Schema schema = relation.schema();
        Set<Integer> columns = new TreeSet<>(schema.key()
                .orElseThrow(() -> location.unsupported("a Java operator that looks up a table without a primary key")
                        .with(Fact.TABLE, relation.name())));
        for (String name : table.columns()) {
            if (!schema.names().contains(name)) {
                throw location.unknown(
                                call.name() + " looks up the column \"" + name + "\", which " + relation.name()
                                        + " lacks",
                                name,
                                schema.names())
                        .with(Fact.TABLE, relation.name())
                        .with(Fact.COLUMN, name);
            }
            columns.add(schema.names().indexOf(name));
        }
        for (Column column : Lists.pick(schema.columns(), List.copyOf(columns))) {
            if (column.type().kind() == Kind.OTHER) {
                throw location.unsupported("a Java operator that looks up a column of the type " + column.type())
                        .with(Fact.TABLE, relation.name())
                        .with(Fact.COLUMN, column.name());
            }
        }
        return new PlanNode.Scan(relation, List.copyOf(columns));
    }

    private RelationName nameOf(LookupTable table) {
        try {
            Tokens tokens = Lexer.readQuery(table.name(), call.name(), statement -> false);
            RelationName name = tokens.relationName();
            tokens.expectEnd();
            return name;
        } catch (LockstepException e) {
            throw call.location()
                    .invalid(call.name() + " looks up '" + table.name()
                            + "', which is not the name of a table as SQL writes it");
        }
    }
}
