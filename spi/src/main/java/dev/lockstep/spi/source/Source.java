package dev.lockstep.spi.source;

/**
 * A stream of transactions from one outside system. Each change reaches the views exactly once if the source keeps these
 * rules, which the test kit in {@code lockstep-connector-kit} checks:
 *
 * <ol>
 *   <li>It starts right after {@link StoreState#position}. The store keeps that together with the data, so the source needs
 *       no state of its own.
 *   <li>It commits whole transactions, in the system's order.
 *   <li>It lets the system forget a transaction only after a {@link ChangeWriter#flush} that follows its commit.
 *   <li>It gives each {@linkplain StoreState#wanted wanted} table a snapshot that fits the store's position, or {@linkplain
 *       TableReporter#cannotSnapshot says that it cannot}.
 *   <li>It flushes before it waits, and returns soon after {@link #stop}.
 * </ol>
 */
public interface Source extends AutoCloseable {
    /**
     * Feeds the store, on a thread that does nothing else. It returns after {@link #stop}, or at the end of a stream that
     * cannot grow. However it ends, the engine then discards the open transaction and flushes the committed ones.
     *
     * @param untilIdle whether it must also return once it has written all that was committed before this call, and no table
     *     is wanted
     * @throws Exception to end the run. The engine does not try again, so wait out passing faults here. Any but a
     *     {@code LockstepException} is reported as SOURCE_FAILED.
     */
    void run(SourceContext context, boolean untilIdle) throws Exception;

    /**
     * Asks {@link #run} to return soon, even if it has not begun. Any thread may call it. It must not interrupt the running
     * thread, because an interrupt closes the store's files.
     */
    void stop();

    /** Releases connections and threads. It is also called on a source that was never run. */
    @Override
    default void close() {}
}
