/**
 * Reads a store's revisions from any process, with no engine and no lock. Start at {@link
 * dev.lockstep.revisions.StoreReader}. Imports delta-format.
 */
@NullMarked
package dev.lockstep.revisions;

import org.jspecify.annotations.NullMarked;
