package dev.lockstep.core.internal;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.Map;
import java.util.Optional;

/**
 * A view as the catalog keeps it. Its plan is made anew from the SQL at each start, so the planner can improve.
 *
 * @param owner numbers its operator state
 * @param bindings what each name in the SQL meant at activation
 */
record StoredView(int owner, ViewDescriptor descriptor, String sql, Map<RelationName, Relation> bindings) {
    String name() {
        return descriptor.name();
    }

    Relation relation() {
        return new Relation(RelationName.of(name()), descriptor.schema());
    }

    ViewStatement statement() {
        return Flow.parse(sql, "the stored SQL of " + name()).views().get(0);
    }

    Query query() {
        return statement().plan(name -> Optional.ofNullable(bindings.get(name)));
    }
}
