package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The users' functions that one statement may call. It remembers which of them the statement has named. */
public final class StatementFunctions {
    private final FunctionRegistry registry;
    private final Map<String, FunctionDeclaration> named = new TreeMap<>();

    public StatementFunctions(FunctionRegistry registry) {
        this.registry = registry;
    }

    public Optional<RegisteredFunction> find(String name) {
        Optional<RegisteredFunction> found = registry.find(name);
        found.ifPresent(function -> named.put(name, function.declaration()));
        return found;
    }

    public Optional<RegisteredFunction> find(String name, FunctionDeclaration.Role role) {
        return find(name).filter(function -> function.declaration().role() == role);
    }

    public List<String> names() {
        return registry.names();
    }

    /** In the order of their names. */
    public List<FunctionDeclaration> named() {
        return List.copyOf(named.values());
    }
}
