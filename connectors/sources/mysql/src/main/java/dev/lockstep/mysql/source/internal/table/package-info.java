/** One table's rows, from a snapshot or from the log. */
@NullMarked
package dev.lockstep.mysql.source.internal.table;

import org.jspecify.annotations.NullMarked;
