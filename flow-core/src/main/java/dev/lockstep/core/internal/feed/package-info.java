/** Feeds sinks from the revision files, each on a thread of its own, so that a slow one stalls nothing. Imports the engine. */
@NullMarked
package dev.lockstep.core.internal.feed;

import org.jspecify.annotations.NullMarked;
