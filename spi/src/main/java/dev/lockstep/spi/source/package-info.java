/**
 * The contract of a source. A {@link dev.lockstep.spi.source.SourceProvider} turns a URL into a {@link
 * dev.lockstep.spi.source.SourceConnector}, which the engine opens to get a {@link dev.lockstep.spi.source.Source}. While
 * that runs, its {@link dev.lockstep.spi.source.SourceContext} lets it ask what the store wants, write changes, and report
 * what happened to a table. docs/guides/writing-a-source.md builds one step by step.
 *
 * <p>You implement the provider, the connector and the source. The engine implements the other interfaces, which may gain
 * methods in any release.
 */
@NullMarked
package dev.lockstep.spi.source;

import org.jspecify.annotations.NullMarked;
