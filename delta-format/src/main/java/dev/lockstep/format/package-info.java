/**
 * What a consumer of a view sees, whether it reads a store's files or Kafka topics. Start at {@link
 * dev.lockstep.format.ViewReader}. Lockstep implements these interfaces and may add methods to them, so do not implement
 * them yourself. The module imports no other.
 */
@NullMarked
package dev.lockstep.format;

import org.jspecify.annotations.NullMarked;
