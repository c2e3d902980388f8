/**
 * Rows and keys as bytes. A row is a {@code byte[]} of self-describing cells, and equal rows have equal bytes. A key is
 * a {@code byte[]} whose unsigned order is SQL's order. Imports the types and errors.
 */
@NullMarked
package dev.lockstep.format.internal.row;

import org.jspecify.annotations.NullMarked;
