package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.planning.SetOperations;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.correlation.RoundNumbers;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.List;

/** Binds a query of WITH RECURSIVE. If it does read itself, it must be a base, UNION, and a step that does so once. */
final class RecursionBinder {
    private final QuerySyntax.Definition definition;
    private final Name name;
    private int references;

    private RecursionBinder(QuerySyntax.Definition definition) {
        this.definition = definition;
        this.name = definition.name();
    }

    static BoundQuery bind(QuerySyntax.Definition definition, QueryBinder queries) {
        Name name = definition.name();
        return new RecursionBinder(definition).bind(definition.query(), queries.defining(name, location -> {
            throw location.invalid(
                    name + " can read itself only after its last UNION, and then cannot have ORDER BY or LIMIT");
        }));
    }

    private BoundQuery bind(QuerySyntax query, QueryBinder queries) {
        if (query instanceof QuerySyntax.With with) {
            boolean hidesName = with.definitions().stream()
                    .anyMatch(inner -> inner.name().text().equals(name.text()));
            return hidesName ? queries.bind(with) : bind(with.body(), queries.under(with));
        }
        if (!(query instanceof QuerySyntax.Combined union)) {
            return queries.bind(query);
        }
        List<QuerySyntax.Branch> branches = union.branches();
        QuerySyntax.Branch last = branches.get(branches.size() - 1);
        if (last.operator() != QuerySyntax.SetOperator.UNION) {
            return queries.bind(query);
        }
        int referencesBefore = queries.context().recursiveReferences;
        BoundQuery base = queries.bind(
                new QuerySyntax.Combined(union.first(), branches.subList(0, branches.size() - 1), union.location()));
        BoundQuery step = queries.defining(name, location -> feedback(base, queries.context(), location))
                .bind(last.query());
        if (references == 0) {
            return SetOperations.combine(base, last, step);
        } else if (queries.context().recursiveReferences - referencesBefore > 1
                || step.input()
                        .contains(plan ->
                                plan instanceof PlanNode.Recursive inner && PlanNode.Feedback.isReadBy(inner.base()))) {
            throw name.location().unsupported("a recursive query that reads the rows of another one around it");
        }
        queries.context().recursiveReferences = referencesBefore;
        return recursion(base, step, last);
    }

    private BoundQuery feedback(BoundQuery base, StatementContext context, Location location) {
        if (++references > 1) {
            throw location.invalid(name + " can read itself only once");
        }
        context.recursiveReferences++;
        List<BoundColumn> fields = BoundColumn.renamed(base.fields(), definition.columns());
        return BoundQuery.of(RoundNumbers.feedback(base.plan().types(), Lists.map(fields, BoundColumn::name)), fields);
    }

    private BoundQuery recursion(BoundQuery base, BoundQuery step, QuerySyntax.Branch branch) {
        BoundQuery typedBase = BoundQuery.of(base.plan(), base.fields());
        List<Type> types = SetOperations.commonTypes(typedBase, branch, step);
        for (int i = 0; i < types.size(); i++) {
            BoundValue first = typedBase.fields().get(i).value();
            if (!first.type().equals(types.get(i))) {
                throw first.location()
                        .error(
                                ErrorCode.SQL_TYPE_MISMATCH,
                                "this column has type " + first.type() + " before UNION, but " + types.get(i)
                                        + " in all; cast it");
            }
        }
        List<BoundColumn> fields = SetOperations.mergedFields(typedBase, step, types);
        for (BoundColumn field : fields) {
            if (!branch.all()
                    && !field.value().collation().collation().isDefault()
                    && field.value().equality().isLoose()) {
                throw field.value()
                        .collation()
                        .mayDiffer("a recursive UNION", branch.query().location());
            }
        }
        PlanNode numbered = RoundNumbers.addTo(
                SetOperations.converted(step, types),
                () -> branch.query()
                        .location()
                        .invalid(
                                name
                                        + " cannot read itself on the padded side of an outer join, or beside other rows in a set operation"));
        return BoundQuery.of(new PlanNode.Recursive(typedBase.input(), numbered, !branch.all()), fields);
    }
}
