/**
 * Revision files: what the engine writes for each view, and how any process reads them with no lock and no engine.
 * Imports only delta-format.
 */
@NullMarked
package dev.lockstep.revisions.internal;

import org.jspecify.annotations.NullMarked;
