/** The layers that hold the tables and run the engine's operators. */
@NullMarked
package dev.lockstep.flink.internal.compute;

import org.jspecify.annotations.NullMarked;
