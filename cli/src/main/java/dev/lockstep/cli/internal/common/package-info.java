/** What the subcommands share: the console, the options that several of them take, and their ways to a store and a source. */
@NullMarked
package dev.lockstep.cli.internal.common;

import org.jspecify.annotations.NullMarked;
