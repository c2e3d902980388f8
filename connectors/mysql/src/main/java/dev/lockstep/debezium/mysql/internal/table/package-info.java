/** One table's definition through time, and its rows from a snapshot or from the log. */
@NullMarked
package dev.lockstep.debezium.mysql.internal.table;

import org.jspecify.annotations.NullMarked;
