/**
 * An ordered key-value store: a memtable over immutable sorted runs, with checkpoints, and an overlay of pending writes.
 * MapDB is used here alone. Imports only delta-format.
 */
@NullMarked
package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.NullMarked;
