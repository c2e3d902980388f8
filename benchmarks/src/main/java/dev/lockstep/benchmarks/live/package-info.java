/** Lockstep and its peers, each following a private PostgreSQL server. */
@NullMarked
package dev.lockstep.benchmarks.live;

import org.jspecify.annotations.NullMarked;
