/**
 * The vocabulary that every other module shares: error codes, types, rows, deltas and manifests, with their binary,
 * JSON and Arrow forms. Imports no other Lockstep module.
 */
@NullMarked
package dev.lockstep.format.internal;

import org.jspecify.annotations.NullMarked;
