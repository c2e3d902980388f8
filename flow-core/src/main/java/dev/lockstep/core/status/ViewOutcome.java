package dev.lockstep.core.status;

import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How far a view had got when a lifecycle command returned. A view that fails does not fail the command, so look at
 * {@link #failure}.
 *
 * <pre>{@code
 * for (ViewOutcome view : engine.activate(FlowDefinition.read(Path.of("flow.sql")))) {
 *     view.failure().ifPresent(error -> { throw error; });
 * }
 * }</pre>
 *
 * @param view the view's name
 * @param state that of the identity that has the name
 * @param revision its newest revision, if it has one
 * @param failure the error of the view's rebuild, or else of the view itself
 * @param delay what keeps the view or its rebuild from catching up, as in "waits for a repair"
 */
public record ViewOutcome(
        String view,
        ViewState state,
        OptionalLong revision,
        Optional<LockstepException> failure,
        Optional<String> delay) {
    /** For people, as in "revenue is running at revision 7". */
    public String describe() {
        return view + " is " + state.label() + (revision.isPresent() ? " at revision " + revision.getAsLong() : "")
                + delay.map(reason -> ", and " + reason).orElse("");
    }
}
