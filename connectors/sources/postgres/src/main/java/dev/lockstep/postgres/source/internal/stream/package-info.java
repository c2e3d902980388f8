/** Reads pgoutput's messages from a replication connection, and turns them into transactions of row changes. */
@NullMarked
package dev.lockstep.postgres.source.internal.stream;

import org.jspecify.annotations.NullMarked;
