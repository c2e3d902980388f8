/** What logged DDL makes of one table's definition, names and partitions, and the form in which a store keeps those. */
@NullMarked
package dev.lockstep.mysql.source.internal.ddl;

import org.jspecify.annotations.NullMarked;
