# An overlay port that installs the checkout that holds it:
#   vcpkg install jounce --overlay-ports=examples/vcpkg/ports --binarysource=clear
# vcpkg's binary cache sees only this folder, so it would miss a change to the headers.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../../.." ABSOLUTE)
set(VCPKG_BUILD_TYPE release)

vcpkg_configure_cmake(SOURCE_PATH "${SOURCE_PATH}" DISABLE_PARALLEL_CONFIGURE)
vcpkg_install_cmake()
vcpkg_fixup_cmake_targets(CONFIG_PATH share/cmake/jounce)

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
