/**
 * SQL types, schemas, and values in PostgreSQL's text forms. Imports only the errors.
 *
 * <p>Off the hot path a value is an {@code Object}, of the class that its {@link
 * dev.lockstep.format.internal.type.Layout} names.
 */
@NullMarked
package dev.lockstep.format.internal.type;

import org.jspecify.annotations.NullMarked;
