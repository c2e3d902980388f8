package dev.lockstep.core.internal.catalog;

import dev.lockstep.plan.internal.function.FunctionRegistry;

/**
 * Notes in a catalog which views wait for a Java function. Only an engine that stays to maintain the views adds such notes,
 * since a command that merely opens a stopped store need not be given the functions. Any engine that has them clears the notes.
 */
public final class MissingFunctions {
    private MissingFunctions() {}

    public static StoreCatalog record(StoreCatalog catalog, FunctionRegistry installed) {
        return catalog.mapViews(
                view -> view.isLive() ? view.with(view.generation().checkedAgainst(installed)) : view);
    }

    public static StoreCatalog clearInstalled(StoreCatalog catalog, FunctionRegistry installed) {
        return catalog.mapViews(view -> {
            Generation checked = view.generation().checkedAgainst(installed);
            return checked.missing().isEmpty() ? view.with(checked) : view;
        });
    }
}
