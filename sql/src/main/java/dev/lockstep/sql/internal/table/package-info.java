/**
 * Statements on tables and types, read straight from tokens: only columns, types, nullability and the primary key matter,
 * and the rest must be passed over whatever it holds. Imports only the syntax and delta-format.
 */
@NullMarked
package dev.lockstep.sql.internal.table;

import org.jspecify.annotations.NullMarked;
