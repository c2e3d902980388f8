/** The commands that verify, back up and restore a store, and detach it from its source. */
@NullMarked
package dev.lockstep.cli.internal.maintenance;

import org.jspecify.annotations.NullMarked;
