package dev.lockstep.plan.internal.function;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.function.UserFunction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The users' functions that SQL can call, by name. It never changes. */
public final class FunctionRegistry {
    public static final FunctionRegistry NONE = new FunctionRegistry(Map.of());

    private final Map<String, RegisteredFunction> byName;

    private FunctionRegistry(Map<String, RegisteredFunction> byName) {
        this.byName = byName;
    }

    /** Refuses a bad declaration, and two functions of one name. */
    public static FunctionRegistry of(List<? extends UserFunction> functions) {
        Map<String, RegisteredFunction> byName = new TreeMap<>();
        for (UserFunction function : functions) {
            FunctionDeclaration declaration = FunctionDeclaration.of(function);
            RegisteredFunction other = byName.put(declaration.name(), new RegisteredFunction(declaration, function));
            if (other != null) {
                throw ErrorCode.BAD_ARGUMENT.error("two Java functions are named " + declaration.name() + ": "
                        + other.code().getClass().getName() + " and "
                        + function.getClass().getName());
            }
        }
        return new FunctionRegistry(byName);
    }

    /** Functions without their code. They give the same plan, which can be examined but not run. */
    public static FunctionRegistry declaredOnly(List<FunctionDeclaration> declarations) {
        Map<String, RegisteredFunction> byName = new TreeMap<>();
        declarations.forEach(declaration -> byName.put(declaration.name(), new RegisteredFunction(declaration, null)));
        return new FunctionRegistry(byName);
    }

    /** These, and those of another registry whose names are free. */
    public FunctionRegistry orElse(FunctionRegistry fallback) {
        Map<String, RegisteredFunction> both = new TreeMap<>(fallback.byName);
        both.putAll(byName);
        return new FunctionRegistry(both);
    }

    public Optional<RegisteredFunction> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public List<String> names() {
        return List.copyOf(byName.keySet());
    }

    /** Just the functions that a store has recorded. Fails unless each is registered exactly so. */
    public FunctionRegistry only(List<FunctionDeclaration> recorded) {
        Optional<LockstepException> mismatch = mismatch(recorded);
        if (mismatch.isPresent()) {
            throw mismatch.get();
        }
        Map<String, RegisteredFunction> some = new TreeMap<>(byName);
        some.keySet().retainAll(recorded.stream().map(FunctionDeclaration::name).toList());
        return new FunctionRegistry(some);
    }

    /** Why a view that a store has recorded with these functions cannot be computed here. */
    public Optional<LockstepException> mismatch(List<FunctionDeclaration> recorded) {
        for (FunctionDeclaration wanted : recorded) {
            Optional<FunctionDeclaration> found = find(wanted.name()).map(RegisteredFunction::declaration);
            if (!found.equals(Optional.of(wanted))) {
                String instead = found.map(other -> other.hasShapeOf(wanted)
                                ? "and version " + other.version() + " is registered in its place"
                                : "and the registered one declares other columns or tables")
                        .orElse("which is not registered");
                return Optional.of(ErrorCode.FUNCTION_MISSING.error(
                        "the view needs the Java function " + wanted.label() + ", " + instead));
            }
        }
        return Optional.empty();
    }

    /** The registered versions of some functions, if all are here and differ in nothing but their versions. */
    public Optional<List<FunctionDeclaration>> presentVersionsOf(List<FunctionDeclaration> recorded) {
        List<FunctionDeclaration> present = recorded.stream()
                .flatMap(old -> find(old.name()).map(RegisteredFunction::declaration).filter(old::hasShapeOf).stream())
                .toList();
        return present.size() == recorded.size() ? Optional.of(present) : Optional.empty();
    }
}
