/** One run of a MySQL or MariaDB source: its first snapshot, its stream, and the tables that join later. Imports delta-format and debezium-engine. */
@NullMarked
package dev.lockstep.mysql.source.internal;

import org.jspecify.annotations.NullMarked;
