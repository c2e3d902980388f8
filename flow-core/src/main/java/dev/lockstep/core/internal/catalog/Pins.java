package dev.lockstep.core.internal.catalog;

import dev.lockstep.revisions.internal.ViewDescriptor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A pin's name is unique among all identities of a view, so that it finds the pin after a rebuild too. */
public final class Pins {
    private Pins() {}

    public static OptionalLong find(StoreCatalog catalog, String name, String pin) {
        return catalog.views().stream()
                .filter(view -> view.name().equals(name))
                .flatMap(view -> Stream.ofNullable(view.listing().pins().get(pin)))
                .mapToLong(Long::longValue)
                .findAny();
    }

    public static StoreCatalog put(StoreCatalog catalog, ViewDescriptor target, String pin, long revision) {
        return change(catalog, target.name(), (view, pins) -> {
            pins.remove(pin);
            if (view.identity().equals(target.identity())) {
                pins.put(pin, revision);
            }
        });
    }

    public static StoreCatalog remove(StoreCatalog catalog, String name, String pin) {
        return change(catalog, name, (view, pins) -> pins.remove(pin));
    }

    private static StoreCatalog change(
            StoreCatalog catalog, String name, BiConsumer<StoredView, Map<String, Long>> edit) {
        List<StoredView> views = new ArrayList<>();
        for (StoredView view : catalog.views()) {
            Map<String, Long> pins = new HashMap<>(view.listing().pins());
            if (view.name().equals(name)) {
                edit.accept(view, pins);
            }
            views.add(view.with(view.listing().withPins(pins)));
        }
        return catalog.withViews(views);
    }
}
