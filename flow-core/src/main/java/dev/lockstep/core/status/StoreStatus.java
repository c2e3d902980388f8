package dev.lockstep.core.status;

import java.util.List;
import java.util.Optional;

/**
 * How a store's views stand, whether or not an engine runs on it.
 *
 * <pre>{@code
 * for (ViewStatus view : engine.status().views()) {
 *     System.out.println(view.name() + " is " + view.state().label());
 * }
 * }</pre>
 *
 * @param views one for each name, in the order of activation
 * @param health that of the running engine. It is absent if none runs, or if it does not answer this user.
 */
public record StoreStatus(List<ViewStatus> views, Optional<Health> health) {
    public StoreStatus {
        views = List.copyOf(views);
    }

    /** The view of a name, if the store has one. */
    public Optional<ViewStatus> view(String name) {
        return views.stream().filter(view -> view.name().equals(name)).findFirst();
    }
}
