/**
 * Writes revisions to PostgreSQL. Their deltas are netted, applied to the view's table, and committed together with
 * their position.
 */
@NullMarked
package dev.lockstep.postgres.sink.internal;

import org.jspecify.annotations.NullMarked;
