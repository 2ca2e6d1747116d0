# `cpack` in the build folder makes two Debian packages.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The shaderprobe project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# What is loaded or run, and so is not among the linked libraries.
set(CPACK_DEBIAN_CLI_PACKAGE_NAME shaderprobe)
set(CPACK_DEBIAN_CLI_PACKAGE_DEPENDS
    "libegl1, libgl1, libvulkan1, mesa-vulkan-drivers | vulkan-icd")
# Debian 13 has no RenderDoc, and its users bring a release.
set(CPACK_DEBIAN_CLI_PACKAGE_RECOMMENDS "python3-numpy, python3-renderdoc")
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS shaderprobe-ui)
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command line, its Vulkan layers, and the in-app capture hook.")

set(CPACK_DEBIAN_UI_PACKAGE_NAME shaderprobe-ui)
set(CPACK_DEBIAN_UI_PACKAGE_DEPENDS "shaderprobe (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_UI_PACKAGE_RECOMMENDS "qrenderdoc, fonts-dejavu-core")
set(CPACK_DEBIAN_UI_DESCRIPTION "The Qt panel, on its own and as an extension of RenderDoc's UI.")

include(CPack)
