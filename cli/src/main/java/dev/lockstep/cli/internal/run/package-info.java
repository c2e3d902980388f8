/** The commands that run an engine, with their configuration file, their servers' options and the servers' tokens. */
@NullMarked
package dev.lockstep.cli.internal.run;

import org.jspecify.annotations.NullMarked;
