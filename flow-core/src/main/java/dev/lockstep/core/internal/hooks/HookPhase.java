package dev.lockstep.core.internal.hooks;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.intercept.RowInterceptor;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import java.util.function.BiConsumer;

/** Whether a hook runs before or after its change. */
public enum HookPhase {
    BEFORE,
    AFTER;

    void show(RowInterceptor interceptor, String relation, RowChange change) {
        Row before = change.before();
        Row after = change.after();
        if (before == null) {
            BiConsumer<String, Row> hook = this == BEFORE ? interceptor::beforeInsert : interceptor::afterInsert;
            hook.accept(relation, requireNonNull(after));
        } else if (after == null) {
            BiConsumer<String, Row> hook = this == BEFORE ? interceptor::beforeDelete : interceptor::afterDelete;
            hook.accept(relation, before);
        } else if (this == BEFORE) {
            interceptor.beforeUpdate(relation, before, after);
        } else {
            interceptor.afterUpdate(relation, before, after);
        }
    }
}
