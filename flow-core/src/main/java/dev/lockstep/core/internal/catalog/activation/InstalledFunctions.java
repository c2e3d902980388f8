package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.spi.Providers;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.sql.internal.binder.call.BuiltInNames;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Gathers the users' Java functions that this process has. */
public final class InstalledFunctions {
    private InstalledFunctions() {}

    /**
     * Those that are given, and the services of the thread's context class loader. One that is given takes the place of a
     * service of the same name.
     */
    public static FunctionRegistry load(List<? extends UserFunction> given) {
        FunctionRegistry all = FunctionRegistry.of(given).orElse(FunctionRegistry.of(services()));
        for (String name : all.names()) {
            if (BuiltInNames.contains(name)) {
                throw ErrorCode.BAD_ARGUMENT.error(
                        "a Java function cannot be named " + name + ", since SQL has a function of that name");
            }
        }
        return all;
    }

    private static List<UserFunction> services() {
        try {
            return ServiceLoader.load(UserFunction.class, Providers.defaultLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
        } catch (ServiceConfigurationError | LinkageError e) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a Java function on the class path cannot be loaded: " + e.getMessage()
                            + (e.getCause() == null ? "" : ": " + e.getCause()),
                    e);
        }
    }
}
