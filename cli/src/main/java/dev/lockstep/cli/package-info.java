/**
 * The entry point of the {@code lockstep} command. Each subcommand is one class, in a package under {@code internal}. The
 * module imports only the public packages of the others, and the formats of their output. It offers no Java API.
 */
@NullMarked
package dev.lockstep.cli;

import org.jspecify.annotations.NullMarked;
