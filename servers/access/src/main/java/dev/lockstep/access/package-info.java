/**
 * Who may read through the HTTP and Flight SQL servers: {@link dev.lockstep.access.Access} gives a server its tokens and TLS,
 * and {@link dev.lockstep.access.TokenStore} edits the file of tokens. The module imports the engine only for its catalog.
 */
@NullMarked
package dev.lockstep.access;

import org.jspecify.annotations.NullMarked;
