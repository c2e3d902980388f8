/** The commands that start, rebuild, pause, pin and retire views, and the questions of how far those views have got. */
@NullMarked
package dev.lockstep.core.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
