/** Runs the chains of interceptors. Imports their interfaces and delta-format. */
@NullMarked
package dev.lockstep.core.internal.hooks;

import org.jspecify.annotations.NullMarked;
