/** What is measured: tables, queries, and the seeded changelog that becomes the input files. Knows no engine. */
@NullMarked
package dev.lockstep.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
