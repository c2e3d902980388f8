/** The commands that start, hold, rebuild, pin and retire views. */
@NullMarked
package dev.lockstep.cli.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
