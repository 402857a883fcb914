# Bundles the console. Sets console_folder, and console_files to the files in it.

# scripts/console-dependencies.sh installs the packages into the cache.
find_path(console_modules .bin/esbuild REQUIRED NO_DEFAULT_PATH
  PATHS $ENV{XDG_CACHE_HOME}/weir/console/node_modules $ENV{HOME}/.cache/weir/console/node_modules)

set(console_source ${PROJECT_SOURCE_DIR}/console)
set(console_folder ${PROJECT_BINARY_DIR}/console)
set(console_files index.html main.js main.css icon.svg)
list(TRANSFORM console_files PREPEND ${console_folder}/)
file(GLOB_RECURSE console_inputs CONFIGURE_DEPENDS ${console_source}/src/*)

add_custom_command(
  OUTPUT ${console_files}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${console_modules} ${console_modules}/.bin/esbuild
    src/main.tsx src/index.html src/icon.svg --loader:.html=copy --loader:.svg=copy
    --bundle --minify --format=esm --target=es2022 --log-level=warning --outdir=${console_folder}
  COMMAND ${CMAKE_COMMAND} -E touch ${console_files}
  WORKING_DIRECTORY ${console_source}
  DEPENDS ${console_inputs} ${console_source}/package-lock.json ${console_source}/tsconfig.json
  COMMENT "Bundling the console"
  VERBATIM)
