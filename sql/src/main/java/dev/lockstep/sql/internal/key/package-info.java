/** Finds the key of a query's result, and the columns that are never null. Imports only plans and expressions. */
@NullMarked
package dev.lockstep.sql.internal.key;

import org.jspecify.annotations.NullMarked;
