/** Typed values and columns, the conversions between types, and the collation and time zone that a value has. */
@NullMarked
package dev.lockstep.sql.internal.binder.value;

import org.jspecify.annotations.NullMarked;
