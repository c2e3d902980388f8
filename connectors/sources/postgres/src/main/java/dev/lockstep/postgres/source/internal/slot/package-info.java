/** The store's replication slot: creating it, watching it, and reading it ahead of the stream. */
@NullMarked
package dev.lockstep.postgres.source.internal.slot;

import org.jspecify.annotations.NullMarked;
