/** The contract between a sink and what feeds it, kept here so that neither imports the other. */
@NullMarked
package dev.lockstep.spi.internal.sink;

import org.jspecify.annotations.NullMarked;
