/**
 * The parts of a {@code FlowEngine} that need none of its public types: the threads that shield the store's files from a
 * caller's interrupt, the index behind lookups, and the encoding of rows that are given by column name.
 */
@NullMarked
package dev.lockstep.core.internal.embedded;

import org.jspecify.annotations.NullMarked;
