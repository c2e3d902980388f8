/** The contract between a connector and the engine, kept here so that neither imports the other. */
@NullMarked
package dev.lockstep.spi.internal.source;

import org.jspecify.annotations.NullMarked;
