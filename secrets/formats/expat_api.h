/* expat, whose version 2.9 has new names for the position of a parser. */
#pragma once

#include <expat.h>

#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
#define XML_GetCurrentByteCount XML_GetCurrentByteCount64
#define XML_GetCurrentByteIndex XML_GetCurrentByteIndex64
#define XML_GetCurrentLineNumber XML_GetCurrentLineNumber64
#endif
