package dev.lockstep.spi;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * The providers of one kind that {@link ServiceLoader} finds. Most programs need only {@link
 * dev.lockstep.spi.source.SourceConnector#of(String)} and its twin for sinks.
 *
 * <pre>{@code
 * Providers<SourceProvider> sources = Providers.load(SourceProvider.class, "source", pluginLoader);
 * sources.usages();   // [kafka://host:port/topic-pattern, postgres://user@host:port/database]
 * }</pre>
 *
 * @param <P> the kind of provider
 */
public final class Providers<P extends ConnectorProvider> {
    private final String noun;
    private final List<P> all;

    private Providers(String noun, List<P> all) {
        this.noun = noun;
        this.all = all;
    }

    /** The class loader in which providers are looked for by default: the thread's own, if it has one. */
    public static ClassLoader defaultLoader() {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        return own == null ? Providers.class.getClassLoader() : own;
    }

    /**
     * Makes an instance of each provider that a class loader lists.
     *
     * @param <P> the kind of provider
     * @param noun what messages call a connector of this kind, as in "there is no source for ..."
     */
    public static <P extends ConnectorProvider> Providers<P> load(Class<P> kind, String noun, ClassLoader loader) {
        try {
            return new Providers<>(
                    noun,
                    ServiceLoader.load(kind, loader).stream()
                            .map(ServiceLoader.Provider::get)
                            .sorted(Comparator.comparing(
                                    provider -> provider.urlForm().usage()))
                            .toList());
        } catch (ServiceConfigurationError | LinkageError e) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a " + noun + " on the class path cannot be loaded: " + e.getMessage()
                            + (e.getCause() == null ? "" : ": " + e.getCause()),
                    e);
        }
    }

    /** A model URL for each provider, in alphabetical order. */
    public List<String> usages() {
        return all.stream().map(provider -> provider.urlForm().usage()).toList();
    }

    /** Tells a URL from a file's name: it starts with any {@code scheme://}, or with a known scheme and a colon. */
    public boolean isUrl(String text) {
        return UrlForm.schemeOf(text)
                .filter(scheme -> text.startsWith("://", scheme.length())
                        || !providersOf(scheme).isEmpty())
                .isPresent();
    }

    /** The provider of a URL's scheme. If there is none, the refusal lists those that there are. */
    public P find(String url) {
        Optional<String> scheme = UrlForm.schemeOf(url).filter(unused -> isUrl(url));
        List<P> found = scheme.map(this::providersOf).orElse(List.of());
        // No message repeats the rest of the URL, which may hold a password.
        if (found.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error(scheme.map(name -> "there is no " + noun + " for " + name + "://")
                            .orElse("this is not a URL")
                    + (all.isEmpty()
                            ? "; the class path has no " + noun + " at all"
                            : "; a " + noun + " is " + String.join(" or ", usages())));
        } else if (found.size() > 1) {
            throw ErrorCode.BAD_ARGUMENT.error("the class path has more than one " + noun + " for "
                    + scheme.orElseThrow() + "://: "
                    + found.stream().map(each -> each.getClass().getName()).collect(joining(" and ")));
        }
        return found.get(0);
    }

    private List<P> providersOf(String scheme) {
        return all.stream()
                .filter(provider -> provider.urlForm().schemes().contains(scheme))
                .toList();
    }
}
