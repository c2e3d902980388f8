/** Reads the topics, gives each transaction its version, and decodes the records. */
@NullMarked
package dev.lockstep.flink.internal.source;

import org.jspecify.annotations.NullMarked;
