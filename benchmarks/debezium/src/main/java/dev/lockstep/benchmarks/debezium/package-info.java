/** The peer of the live trials. Imports nothing of Lockstep. */
@NullMarked
package dev.lockstep.benchmarks.debezium;

import org.jspecify.annotations.NullMarked;
