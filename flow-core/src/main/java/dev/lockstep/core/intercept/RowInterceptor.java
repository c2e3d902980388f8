package dev.lockstep.core.intercept;

import dev.lockstep.format.Row;

/** Sees each row that comes, changes or goes. The whole chain runs before a change, and the whole chain after it. */
public interface RowInterceptor {
    default void beforeInsert(String relation, Row row) {}

    default void afterInsert(String relation, Row row) {}

    default void beforeUpdate(String relation, Row before, Row after) {}

    default void afterUpdate(String relation, Row before, Row after) {}

    default void beforeDelete(String relation, Row row) {}

    default void afterDelete(String relation, Row row) {}
}
