/** The commands that examine a flow without a store. */
@NullMarked
package dev.lockstep.cli.internal.flow;

import org.jspecify.annotations.NullMarked;
