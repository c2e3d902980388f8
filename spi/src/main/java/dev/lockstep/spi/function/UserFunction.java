package dev.lockstep.spi.function;

/**
 * Java code that a view or a query calls by name. Implement one of the three subtypes, and register it in code or as a
 * service:
 *
 * <pre>{@code
 * FlowEngine.at(store).functions(new Slug(), new Median()).open();
 * }</pre>
 *
 * <p>A service is a public class with a constructor without arguments, which its jar lists in {@code
 * META-INF/services/dev.lockstep.spi.function.UserFunction}. The command loads such a jar with {@code --plugin}.
 *
 * <p>Three rules hold for every function:
 *
 * <ul>
 *   <li>It is deterministic. It reads no clock, no random number, no file and no network. The engine calls it again to take
 *       a row back, to replay the log after a crash and to verify a view, and counts on the same answer.
 *   <li>It keeps nothing in its fields. One instance serves all views and queries, on any thread.
 *   <li>It has no effect outside its result. It may be called for rows that never become visible.
 * </ul>
 *
 * <p>An exception fails the view that made the call with {@code FUNCTION_FAILED}. The engine and other views go on.
 */
public sealed interface UserFunction permits ScalarFunction, RetractingAggregate, StatefulOperator {
    /** The name in SQL: a lower-case letter, then lower-case letters, digits and underscores. No built-in function may have it. */
    String name();

    /**
     * Any short text, such as {@code "1"}. Change it whenever a result or the layout of stored state could change.
     *
     * <p>A store records the version with each view that calls the function. When the store is opened with another version,
     * each such view is computed anew and publishes the difference as one repair revision. When it is opened without the
     * function, those views stand still until the function is back.
     */
    String version();
}
